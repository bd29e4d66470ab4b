/** What a capture or a kernel log shows, and how that is reported. Times here are in nanoseconds, because picoseconds cannot hold a real clock. */
package io.rdmasim.analysis.evidence;
