/**
 * Models the Sockets Direct Protocol (SDP) as the OpenIB driver of 2005 behaves. It builds on {@code ulp.socket} and
 * {@code host.verbs}.
 */
package io.rdmasim.sim.ulp.sdp;
