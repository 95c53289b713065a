# Adds a JDK 25, bubblewrap and, for CUDA, a compiler to Tango's image. In this folder: docker build -t gradus_image .
ARG BASE=autograding_image
FROM ${BASE}
ADD autograde.tar /tmp/
RUN /tmp/autograder/install && rm -rf /tmp/autograder
