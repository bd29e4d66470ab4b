/** The Sockets Direct Protocol, after the OpenIB driver of 2005. */
package io.rdmasim.sim.ulp.sdp;
