package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Smp;
import java.util.Arrays;

/** A linear forwarding table: the port by which each LID leaves a switch. */
public final class ForwardingTable {
    public static final int NO_PORT = 0xff;

    private byte[] ports;

    /** Creates a table without routes, with room for LIDs up to {@code top}. */
    public ForwardingTable(int top) {
        ports = new byte[0];
        reserve(top);
    }

    public int portFor(int lid) {
        return lid < ports.length ? ports[lid] & 0xff : NO_PORT;
    }

    public void set(int lid, int port) {
        ports[lid] = (byte) port;
    }

    public int blocks() {
        return ports.length / Smp.DATA_BYTES;
    }

    public Payload block(int index) {
        byte[] block = new byte[Smp.DATA_BYTES];
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) portFor(index * Smp.DATA_BYTES + i);
        }
        return Payload.wrap(block);
    }

    public boolean hasSameBlock(ForwardingTable other, int index) {
        int from = index * Smp.DATA_BYTES;
        int to = from + Smp.DATA_BYTES;
        return to <= ports.length && to <= other.ports.length && Arrays.equals(ports, from, to, other.ports, from, to);
    }

    public ForwardingTable copy() {
        ForwardingTable copy = new ForwardingTable(0);
        copy.ports = ports.clone();
        return copy;
    }

    byte[] ports() {
        return ports;
    }

    void setBlock(int index, Payload block) {
        reserve(index * Smp.DATA_BYTES);
        block.copyTo(ports, index * Smp.DATA_BYTES);
    }

    public void reserve(int top) {
        int old = ports.length;
        if (top >= old) {
            ports = Arrays.copyOf(ports, (top / Smp.DATA_BYTES + 1) * Smp.DATA_BYTES);
            Arrays.fill(ports, old, ports.length, (byte) NO_PORT);
        }
    }
}
