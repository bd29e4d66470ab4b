package io.rdmasim.sim.wire;

/** A management datagram: 256 bytes that begin with the common header. It does not change once it has left this package. */
public final class Mad {
    public static final int BYTES = 256;

    public static final int CLASS_SUBNET = 0x01;
    public static final int CLASS_SA = 0x03;
    public static final int CLASS_CM = 0x07;
    public static final int CLASS_SUBNET_DIRECTED = 0x81;

    public static final int GET = 0x01;
    public static final int SET = 0x02;
    public static final int SEND = 0x03;
    public static final int TRAP = 0x05;
    public static final int TRAP_REPRESS = 0x07;
    public static final int DELETE = 0x15;
    public static final int GET_RESPONSE = 0x81;
    public static final int DELETE_RESPONSE = 0x95;

    public static final int STATUS_OK = 0;
    public static final int STATUS_UNSUPPORTED = 0x0c;
    public static final int STATUS_INVALID_VALUE = 0x1c;

    static final int HEADER_BYTES = 24;

    final byte[] bytes;

    Mad(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Mad in(Packet packet) {
        return new Mad(packet.payload.sharedArray());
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

    /** Without a directed route's direction bit. */
    public int status() {
        return reader(4).skip(1).get(15);
    }

    public long transactionId() {
        return reader(8).getLong();
    }

    public int attribute() {
        return reader(16).get(16);
    }

    public int modifier() {
        return reader(20).get(32);
    }

    public boolean isSmp() {
        return managementClass() == CLASS_SUBNET || managementClass() == CLASS_SUBNET_DIRECTED;
    }

    public boolean isResponse() {
        return (method() & 0x80) != 0;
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
