"""`pip install .` gives the library and the command line. The nodes are built with colcon."""

from setuptools import setup

setup()
