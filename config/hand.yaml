# An example for `params_file:=`. docs/parameters.md lists every parameter.
/**/hand_segmentation:
  ros__parameters:
    confirm_threshold: 1.9
    pending_threshold: 0.45
    release_time: 1.0
    # workspace: "0.1,0.1 0.9,0.1 0.9,1 0.1,1"

/**/camera:
  ros__parameters:
    # Without `calibration` or `field_of_view`, hands have no position in metres.
    calibration: ""
