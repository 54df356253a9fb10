name: ROS 2
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    container:
      image: ros:${{ matrix.distro }}-ros-base
      options: --shm-size=2g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          apt-get update
          rosdep update
          rosdep install --from-paths . --ignore-src -y
      - name: Test, with the launch tests
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          scripts/with-ros python -c "import launch_ros"
          scripts/test
