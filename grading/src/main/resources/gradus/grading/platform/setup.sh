#!/bin/bash
# Gradescope runs this once, as root, while it builds the image. A failure here stops the build.
set -eu
cd "${AUTOGRADER:-/autograder}/source"

chmod +x install jdk gradus # In case the zip was made again by a tool that drops the bits.
chmod -R go-rwx assignment # Its hidden shapes are not for the user that submissions run as.
./install
./gradus --version
