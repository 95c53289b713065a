# Adds a JDK 25, bubblewrap, and any CUDA compiler or MPJ Express that the assignment needs to Tango's image.
# In this folder: docker build -t gradus_image .
ARG BASE=autograding_image
FROM ${BASE}
ADD autograde.tar /tmp/
RUN /tmp/autograder/install && rm -rf /tmp/autograder
