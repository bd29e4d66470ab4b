/** Reads the messages, tracepoints and function traces of Linux's RDMA drivers, one line at a time. */
package io.rdmasim.analysis.kernellog;
