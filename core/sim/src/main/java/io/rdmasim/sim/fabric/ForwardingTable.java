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

    /** Returns a block of the table. It is no copy, so the table must not change while the block is in use. */
    public Payload block(int index) {
        return index < blocks()
                ? Payload.wrap(ports).slice(index * Smp.DATA_BYTES, Smp.DATA_BYTES)
                : new ForwardingTable(0).block(0);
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
