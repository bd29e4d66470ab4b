package io.rdmasim.sim.wire;

import io.rdmasim.api.QpType;
import org.jspecify.annotations.Nullable;

/** The BTH opcodes, and the extension headers that each one carries. */
public enum Opcode {
    RC_SEND_FIRST(0x00, Has.SEND | Has.FIRST),
    RC_SEND_MIDDLE(0x01, Has.SEND),
    RC_SEND_LAST(0x02, Has.SEND | Has.LAST),
    RC_SEND_LAST_IMM(0x03, Has.SEND | Has.LAST | Has.IMM),
    RC_SEND_ONLY(0x04, Has.SEND | Has.ONLY),
    RC_SEND_ONLY_IMM(0x05, Has.SEND | Has.ONLY | Has.IMM),
    RC_WRITE_FIRST(0x06, Has.WRITE | Has.FIRST | Has.RETH),
    RC_WRITE_MIDDLE(0x07, Has.WRITE),
    RC_WRITE_LAST(0x08, Has.WRITE | Has.LAST),
    RC_WRITE_LAST_IMM(0x09, Has.WRITE | Has.LAST | Has.IMM),
    RC_WRITE_ONLY(0x0a, Has.WRITE | Has.ONLY | Has.RETH),
    RC_WRITE_ONLY_IMM(0x0b, Has.WRITE | Has.ONLY | Has.RETH | Has.IMM),
    RC_READ_REQUEST(0x0c, Has.ONLY | Has.RETH),
    RC_READ_RESPONSE_FIRST(0x0d, Has.RESPONSE | Has.FIRST | Has.AETH),
    RC_READ_RESPONSE_MIDDLE(0x0e, Has.RESPONSE),
    RC_READ_RESPONSE_LAST(0x0f, Has.RESPONSE | Has.LAST | Has.AETH),
    RC_READ_RESPONSE_ONLY(0x10, Has.RESPONSE | Has.ONLY | Has.AETH),
    RC_ACKNOWLEDGE(0x11, Has.RESPONSE | Has.AETH),
    RC_ATOMIC_ACKNOWLEDGE(0x12, Has.RESPONSE | Has.AETH | Has.OLD_VALUE),
    RC_COMPARE_SWAP(0x13, Has.ONLY | Has.OPERANDS),
    RC_FETCH_ADD(0x14, Has.ONLY | Has.OPERANDS),
    RC_SEND_LAST_INVALIDATE(0x16, Has.SEND | Has.LAST | Has.IETH),
    RC_SEND_ONLY_INVALIDATE(0x17, Has.SEND | Has.ONLY | Has.IETH),
    UC_SEND_FIRST(0x20, RC_SEND_FIRST.traits),
    UC_SEND_MIDDLE(0x21, RC_SEND_MIDDLE.traits),
    UC_SEND_LAST(0x22, RC_SEND_LAST.traits),
    UC_SEND_LAST_IMM(0x23, RC_SEND_LAST_IMM.traits),
    UC_SEND_ONLY(0x24, RC_SEND_ONLY.traits),
    UC_SEND_ONLY_IMM(0x25, RC_SEND_ONLY_IMM.traits),
    UC_WRITE_FIRST(0x26, RC_WRITE_FIRST.traits),
    UC_WRITE_MIDDLE(0x27, RC_WRITE_MIDDLE.traits),
    UC_WRITE_LAST(0x28, RC_WRITE_LAST.traits),
    UC_WRITE_LAST_IMM(0x29, RC_WRITE_LAST_IMM.traits),
    UC_WRITE_ONLY(0x2a, RC_WRITE_ONLY.traits),
    UC_WRITE_ONLY_IMM(0x2b, RC_WRITE_ONLY_IMM.traits),
    UD_SEND_ONLY(0x64, Has.SEND | Has.ONLY | Has.DETH),
    UD_SEND_ONLY_IMM(0x65, Has.SEND | Has.ONLY | Has.DETH | Has.IMM),

    /** The congestion notification packet of RoCE v2, which any type of queue pair may get. */
    CNP(0x81, Has.RESERVED);

    private static final class Has {
        static final int SEND = 1;
        static final int WRITE = 1 << 1;
        static final int RESPONSE = 1 << 2;
        static final int FIRST = 1 << 3;
        static final int LAST = 1 << 4;
        static final int ONLY = FIRST | LAST;
        static final int IMM = 1 << 5;
        static final int RETH = 1 << 6;
        static final int AETH = 1 << 7;
        static final int DETH = 1 << 8;
        static final int IETH = 1 << 9;
        static final int OPERANDS = 1 << 10;
        static final int OLD_VALUE = 1 << 11;
        static final int RESERVED = 1 << 12;
    }

    private static final @Nullable Opcode[] BY_CODE = new Opcode[256];

    static {
        for (Opcode opcode : values()) {
            BY_CODE[opcode.code] = opcode;
        }
    }

    private final int code;
    private final int traits;
    private final int extensionBytes;

    Opcode(int code, int traits) {
        this.code = code;
        this.traits = traits;
        extensionBytes = (hasDeth() ? 8 : 0)
                + (hasReth() ? 16 : 0)
                + (isAtomic() ? 28 : 0)
                + (hasAeth() ? 4 : 0)
                + (hasOldValue() ? 8 : 0)
                + (has(Has.RESERVED) ? 16 : 0)
                + (hasImmediate() || hasInvalidate() ? 4 : 0);
    }

    public static Opcode of(int code) {
        Opcode opcode = BY_CODE[code & 0xff];
        if (opcode == null) {
            throw new IllegalArgumentException("unknown BTH opcode 0x" + Integer.toHexString(code));
        }
        return opcode;
    }

    /** Returns the opcode of one packet of a SEND or a WRITE. Only the last packet carries immediate data. */
    public static Opcode request(QpType service, boolean write, boolean first, boolean last, boolean immediate) {
        int base = switch (service) {
            case RC -> 0x00;
            case UC -> 0x20;
            case UD -> 0x60;
        };
        int position = last ? (first ? 4 : 2) + (immediate ? 1 : 0) : (first ? 0 : 1);
        return of(base + (write ? RC_WRITE_FIRST.code : RC_SEND_FIRST.code) + position);
    }

    public static Opcode readResponse(boolean first, boolean last) {
        return of(RC_READ_RESPONSE_FIRST.code + (last ? (first ? 3 : 2) : (first ? 0 : 1)));
    }

    public int code() {
        return code;
    }

    /** Returns the type of queue pair that uses this opcode, which must not be {@link #CNP}. */
    public QpType service() {
        return code < UC_SEND_FIRST.code ? QpType.RC : hasDeth() ? QpType.UD : QpType.UC;
    }

    public boolean isSend() {
        return has(Has.SEND);
    }

    public boolean isWrite() {
        return has(Has.WRITE);
    }

    /** Tells whether this is an atomic request. It is false for the response. */
    public boolean isAtomic() {
        return has(Has.OPERANDS);
    }

    public boolean isResponse() {
        return has(Has.RESPONSE);
    }

    public boolean isFirst() {
        return has(Has.FIRST);
    }

    public boolean isLast() {
        return has(Has.LAST);
    }

    public boolean hasImmediate() {
        return has(Has.IMM);
    }

    public boolean hasInvalidate() {
        return has(Has.IETH);
    }

    public boolean hasReth() {
        return has(Has.RETH);
    }

    public boolean hasAeth() {
        return has(Has.AETH);
    }

    public boolean hasDeth() {
        return has(Has.DETH);
    }

    public boolean hasOldValue() {
        return has(Has.OLD_VALUE);
    }

    /** The length of the headers between the BTH and the payload. */
    public int extensionBytes() {
        return extensionBytes;
    }

    private boolean has(int trait) {
        return (traits & trait) != 0;
    }
}
