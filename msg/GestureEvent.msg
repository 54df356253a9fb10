# A hand's gesture has started or ended. Every start gets an end, also when the node goes blind.

std_msgs/Header header
uint32 hand_id
string gesture
bool started        # false when it ends
float32 confidence  # at the start
