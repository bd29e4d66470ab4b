package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSPC;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import java.nio.ByteBuffer;

/** One command: the struct after its header, and how much room the program has for the response. */
record Request(Call call, ByteBuffer body, int declaredLength, int responseRoom) {
    /** Returns the command's struct at its start. */
    ByteBuffer struct(int length) {
        require(body.capacity() >= length, EINVAL);
        return body.position(0);
    }

    void requireRoom(int length) {
        require(responseRoom >= length, ENOSPC);
    }

    void respond(long address, int value) {
        call.memory().writeInt(address, value);
    }

    /** Writes as much of a response as the program has room for. Older libraries know a shorter struct. */
    void respond(long address, ByteBuffer response) {
        byte[] bytes = new byte[Math.min(responseRoom, response.capacity())];
        response.get(0, bytes);
        call.memory().write(address, bytes);
    }
}
