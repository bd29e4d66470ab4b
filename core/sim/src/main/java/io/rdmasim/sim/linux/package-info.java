/**
 * The terms in which rdmasim plays the Linux kernel for real programs: system calls, open files, generated files and a
 * process's memory. The subpackages implement the calls, and {@code Launcher} is all that the model knows of real
 * processes. It uses {@code host} and the packages below it.
 */
package io.rdmasim.sim.linux;
