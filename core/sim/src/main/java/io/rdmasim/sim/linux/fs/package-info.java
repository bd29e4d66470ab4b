/**
 * Implements the calls on descriptors and paths, and the simple files: pipes, eventfd, timerfd, epoll and the generated tree.
 * Ordinary files are left to the real kernel. It uses {@code linux}.
 */
package io.rdmasim.sim.linux.fs;
