package io.rdmasim.sim.wire;

import java.util.Arrays;

/** A management datagram (MAD): 256 bytes that begin with the common header. It is immutable outside this package. */
public final class Mad {
    public static final int BYTES = 256;

    public static final int CLASS_SUBNET = 0x01;
    public static final int CLASS_SA = 0x03;
    public static final int CLASS_PERFORMANCE = 0x04;
    public static final int CLASS_CM = 0x07;
    public static final int CLASS_SUBNET_DIRECTED = 0x81;

    public static final int GET = 0x01;
    public static final int SET = 0x02;
    public static final int SEND = 0x03;
    public static final int TRAP = 0x05;
    public static final int REPORT = 0x06;
    public static final int TRAP_REPRESS = 0x07;
    public static final int GET_TABLE = 0x12;
    public static final int DELETE = 0x15;
    public static final int GET_RESPONSE = 0x81;
    public static final int GET_TABLE_RESPONSE = 0x92;

    public static final int STATUS_OK = 0;
    public static final int STATUS_UNSUPPORTED = 0x0c;
    public static final int STATUS_INVALID_VALUE = 0x1c;

    static final int HEADER_BYTES = 24;
    static final int RESPONSE = 0x80;

    final byte[] bytes;

    Mad(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Mad in(Packet packet) {
        return new Mad(packet.payload.sharedArray());
    }

    /** Copies a MAD that another program wrote. An SA table keeps its length; any other MAD is cut or padded. */
    public static Mad of(byte[] written) {
        Mad mad = new Mad(Arrays.copyOf(written, BYTES));
        return mad.isTable() ? new Mad(Arrays.copyOf(written, Math.max(SaMad.RECORD_AT, written.length))) : mad;
    }

    /** A MAD whose body is still to be written. */
    static Mad header(int managementClass, int method, int status, long transactionId, int attribute, int modifier) {
        Mad mad = new Mad(new byte[BYTES]);
        int classVersion = managementClass == CLASS_SA || managementClass == CLASS_CM ? 2 : 1;
        mad.writer(0)
                .put(8, 1)
                .put(8, managementClass)
                .put(8, classVersion)
                .put(8, method)
                .put(16, status)
                .skip(16)
                .put(64, transactionId)
                .put(16, attribute)
                .skip(16)
                .put(32, modifier);
        return mad;
    }

    public int managementClass() {
        return bytes[1] & 0xff;
    }

    public int method() {
        return bytes[3] & 0xff;
    }

    /** Returns the status, without the direction bit of a directed-route SMP. */
    public int status() {
        return (bytes[4] & 0x7f) << 8 | (bytes[5] & 0xff);
    }

    public long transactionId() {
        return reader(8).getLong();
    }

    public int attribute() {
        return (bytes[16] & 0xff) << 8 | (bytes[17] & 0xff);
    }

    public int modifier() {
        return reader(20).get(32);
    }

    public boolean isSmp() {
        return managementClass() == CLASS_SUBNET || managementClass() == CLASS_SUBNET_DIRECTED;
    }

    public boolean isTable() {
        return managementClass() == CLASS_SA && method() == GET_TABLE_RESPONSE;
    }

    public boolean isResponse() {
        return (method() & RESPONSE) != 0;
    }

    /** Tells whether a node's firmware answers this MAD by itself, whatever its software is doing. */
    public boolean isForFirmware() {
        return (method() == GET || method() == SET)
                && (isSmp() ? attribute() != SmInfo.ATTRIBUTE : managementClass() == CLASS_PERFORMANCE);
    }

    /** Returns the method of the response. A Set is answered with GetResp. */
    int responseMethod() {
        return method() == SET ? GET_RESPONSE : method() | RESPONSE;
    }

    public Payload payload() {
        return Payload.wrap(bytes);
    }

    BitReader reader(int offset) {
        return new BitReader(bytes, offset);
    }

    BitWriter writer(int offset) {
        return new BitWriter(bytes, offset);
    }
}
