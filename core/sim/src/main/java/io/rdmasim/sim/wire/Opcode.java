package io.rdmasim.sim.wire;

import org.jspecify.annotations.Nullable;

/** BTH opcodes, and the headers that each one brings. */
public enum Opcode {
    RC_SEND_FIRST(0x00, Has.SEND | Has.FIRST),
    RC_SEND_MIDDLE(0x01, Has.SEND),
    RC_SEND_LAST(0x02, Has.SEND | Has.LAST),
    RC_SEND_LAST_IMM(0x03, Has.SEND | Has.LAST | Has.IMM),
    RC_SEND_ONLY(0x04, Has.SEND | Has.FIRST | Has.LAST),
    RC_SEND_ONLY_IMM(0x05, Has.SEND | Has.FIRST | Has.LAST | Has.IMM),
    RC_WRITE_FIRST(0x06, Has.WRITE | Has.FIRST | Has.RETH),
    RC_WRITE_MIDDLE(0x07, Has.WRITE),
    RC_WRITE_LAST(0x08, Has.WRITE | Has.LAST),
    RC_WRITE_LAST_IMM(0x09, Has.WRITE | Has.LAST | Has.IMM),
    RC_WRITE_ONLY(0x0a, Has.WRITE | Has.FIRST | Has.LAST | Has.RETH),
    RC_WRITE_ONLY_IMM(0x0b, Has.WRITE | Has.FIRST | Has.LAST | Has.RETH | Has.IMM),
    RC_ACKNOWLEDGE(0x11, Has.AETH),
    UD_SEND_ONLY(0x64, Has.SEND | Has.FIRST | Has.LAST | Has.DETH),
    UD_SEND_ONLY_IMM(0x65, Has.SEND | Has.FIRST | Has.LAST | Has.DETH | Has.IMM);

    private static final class Has {
        static final int SEND = 1;
        static final int WRITE = 2;
        static final int FIRST = 4;
        static final int LAST = 8;
        static final int IMM = 16;
        static final int RETH = 32;
        static final int AETH = 64;
        static final int DETH = 128;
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
        extensionBytes = (hasDeth() ? 8 : 0) + (hasReth() ? 16 : 0) + (hasAeth() ? 4 : 0) + (hasImmediate() ? 4 : 0);
    }

    public static Opcode of(int code) {
        Opcode opcode = BY_CODE[code & 0xff];
        if (opcode == null) {
            throw new IllegalArgumentException("unknown BTH opcode 0x" + Integer.toHexString(code));
        }
        return opcode;
    }

    /** The opcode of one packet of an RC message. Immediate data rides on the last. */
    public static Opcode rcRequest(boolean write, boolean first, boolean last, boolean immediate) {
        int position = last ? (first ? 4 : 2) + (immediate ? 1 : 0) : (first ? 0 : 1);
        return of((write ? RC_WRITE_FIRST.code : RC_SEND_FIRST.code) + position);
    }

    public int code() {
        return code;
    }

    public boolean isWrite() {
        return (traits & Has.WRITE) != 0;
    }

    public boolean isFirst() {
        return (traits & Has.FIRST) != 0;
    }

    public boolean isLast() {
        return (traits & Has.LAST) != 0;
    }

    public boolean hasImmediate() {
        return (traits & Has.IMM) != 0;
    }

    public boolean hasReth() {
        return (traits & Has.RETH) != 0;
    }

    public boolean hasAeth() {
        return (traits & Has.AETH) != 0;
    }

    public boolean hasDeth() {
        return (traits & Has.DETH) != 0;
    }

    /** The length of the headers between the BTH and the payload. */
    int extensionBytes() {
        return extensionBytes;
    }
}
