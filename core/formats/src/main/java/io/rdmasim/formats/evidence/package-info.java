/** Reads the files that users record on real machines: pcap, pcapng, and the kernel's logs and traces. */
package io.rdmasim.formats.evidence;
