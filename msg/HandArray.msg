# The hands in one image. It is sent for every image that could be read, with hands or without.
# Silence means "cannot see", never "clear".

std_msgs/Header header  # the image's own
Hand[] hands
Intrusion[] intrusions   # whatever is not the empty cell, with the hands' own arms
bool unexplained_motion  # one of the intrusions, moving or still, holds no hand
