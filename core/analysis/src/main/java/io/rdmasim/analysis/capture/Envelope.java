package io.rdmasim.analysis.capture;

import io.rdmasim.sim.wire.TrafficClass;

/**
 * What the layers below the transport say about a packet.
 *
 * @param number the frame's number in the file, from 1
 * @param nanos since the file's first frame
 * @param vantage differs between the places at which one packet can be captured: interfaces, VLANs and routed hops
 * @param ipId the IPv4 identification, or 0
 * @param trafficClass the DSCP and the ECN field of RoCE v2, or 0
 */
record Envelope(long number, long nanos, Address source, Address destination, int vantage, int ipId, int trafficClass) {
    boolean isMarked() {
        return TrafficClass.ecn(trafficClass) == TrafficClass.CONGESTED;
    }
}
