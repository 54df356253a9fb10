# Whether the hands can be trusted. It is sent at least 10 times per second, and at once on a change.
# Treat silence, and any state but OK, as "stop".

std_msgs/Header header

uint8 STARTING=0  # so that an unset state is not OK
uint8 OK=1
uint8 DEGRADED=2  # hands are published, but may be late or missed
uint8 BLIND=3
uint8 state

string reason  # for people; its wording may change
