package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSPC;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One command that a program has written to the device, and the response to it. */
final class Request {
    private static final int HEADER_BYTES = 8;
    private static final int EXTENDED_HEADER_BYTES = 24;

    /** Both of an extended command's lengths are 16-bit counts of 8-byte words. */
    private static final int MAX_BYTES = EXTENDED_HEADER_BYTES + 2 * 8 * 0xffff;

    final Call call;
    final UverbsCommand command;

    /** The request, positioned after its headers and the response's address. */
    final ByteBuffer in;

    /** The core's part of the response, which {@link #respond} copies to the program. */
    final ByteBuffer out;

    private final long responseAt;
    private final int coreRoom;
    private final int driverRoom;

    /** Reads a command, with the checks of ib_uverbs_write and verify_hdr. */
    Request(Call call, IoVector data) {
        this.call = call;
        int length = data.length();
        require(length >= HEADER_BYTES && length <= MAX_BYTES, EINVAL);
        in = ByteBuffer.wrap(data.gather(0, length)).order(ByteOrder.LITTLE_ENDIAN);
        command = UverbsCommand.of(in.getInt());
        int inWords = in.getChar();
        int outWords = in.getChar();
        if (command.isExtended()) {
            require(length >= EXTENDED_HEADER_BYTES, EINVAL);
            responseAt = in.getLong();
            int driverWords = in.getChar();
            driverRoom = 8 * in.getChar();
            coreRoom = 8 * outWords;
            require(in.getInt() == 0 && 8 * (inWords + driverWords) == in.remaining(), EINVAL);
            require(8 * inWords >= command.requestBytes && coreRoom >= command.responseBytes, ENOSPC);
        } else {
            require(4 * inWords == length, EINVAL);
            require(in.remaining() >= command.requestBytes && 4 * outWords >= command.responseBytes, ENOSPC);
            responseAt = command.responseBytes == 0 ? 0 : in.getLong();
            coreRoom = command.responseBytes;
            driverRoom = 4 * outWords - coreRoom;
        }
        out = UserMemory.newStruct(coreRoom);
    }

    /** Ends an extended response with its comp_mask and response_length. A legacy response has neither. */
    void endResponse() {
        if (command.isExtended()) {
            out.putInt(0).putInt(command.responseBytes);
        }
    }

    void respond() {
        call.memory().write(responseAt, out);
    }

    /** Fails unless the program has left room for this much of the driver's own response. */
    void requireDriverRoom(int bytes) {
        require(driverRoom >= bytes, EINVAL);
    }

    /** Copies to the program what follows the core's response. */
    void append(ByteBuffer struct) {
        call.memory().write(responseAt + coreRoom, struct);
    }
}
