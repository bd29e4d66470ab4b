package io.rdmasim.sim.ulp.collective;

import io.rdmasim.api.Gid;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.Stream;

/** What the workers and the coordinator tell each other. Every message takes one frame of a fixed size. */
sealed interface Message {
    int FRAME_BYTES = 64;

    /** Begins each frame, so that a stranger's bytes on the same port are not taken for a message. */
    int MAGIC = 0x4e43_434c;

    /** The messages that have no fields. */
    enum Signal implements Message {
        /** A worker has connected all its queue pairs. */
        READY,
        /** All workers are ready, so no packet can meet a queue pair that is not. */
        GO,
        /** A worker's communicator has failed. */
        FAILED,
        /** The job has finished or has been aborted. A worker says so too, for a coordinator that has restarted. */
        END
    }

    /** A worker is ready to connect. {@code next} is its first unfinished step, or 0 if its process has run none. */
    record Join(int machine, int next) implements Message {}

    /** All workers have joined. They connect, and then begin at this step. */
    record Start(int step) implements Message {}

    /** Describes one end of a link to the machine that has the other end. */
    record QpInfo(int machine, Link link, int lid, Gid gid, int qpn, int mtu, long buffer, int rkey)
            implements Message {}

    /** A machine's communicator has failed or, if {@code lost}, its process has gone. */
    record Stop(int machine, boolean lost) implements Message {}

    /** A worker has finished the last step. It has run {@code steps} in {@code time}, and found {@code wrong} slices. */
    record Done(long steps, long time, long wrong) implements Message {}

    /** Writes a message at the start of a frame. */
    static void write(Message message, ByteBuffer frame) {
        frame.putInt(MAGIC);
        if (message instanceof Signal signal) {
            frame.putChar('!').putChar(signal.name().charAt(0));
        } else if (message instanceof Join join) {
            frame.putChar('J').putInt(join.machine).putInt(join.next);
        } else if (message instanceof Start start) {
            frame.putChar('S').putInt(start.step);
        } else if (message instanceof QpInfo info) {
            frame.putChar('Q').putInt(info.machine);
            frame.putInt(info.link.from()).putInt(info.link.via()).putInt(info.link.to());
            frame.putChar((char) info.lid).putLong(info.gid.prefix()).putLong(info.gid.guid());
            frame.putInt(info.qpn).putInt(info.mtu).putLong(info.buffer).putInt(info.rkey);
        } else if (message instanceof Stop stop) {
            frame.putChar('X').putInt(stop.machine).putInt(stop.lost ? 1 : 0);
        } else if (message instanceof Done done) {
            frame.putChar('D').putLong(done.steps).putLong(done.time).putLong(done.wrong);
        }
    }

    /** Reads a frame. The result is empty if it holds no message. */
    static Optional<? extends Message> read(ByteBuffer frame) {
        if (frame.getInt() != MAGIC) {
            return Optional.empty();
        }
        return switch (frame.getChar()) {
            case '!' -> {
                char initial = frame.getChar();
                yield Stream.of(Signal.values())
                        .filter(signal -> signal.name().charAt(0) == initial)
                        .findFirst();
            }
            case 'J' -> Optional.of(new Join(frame.getInt(), frame.getInt()));
            case 'S' -> Optional.of(new Start(frame.getInt()));
            case 'Q' ->
                Optional.of(new QpInfo(
                        frame.getInt(),
                        new Link(frame.getInt(), frame.getInt(), frame.getInt()),
                        frame.getChar(),
                        new Gid(frame.getLong(), frame.getLong()),
                        frame.getInt(),
                        frame.getInt(),
                        frame.getLong(),
                        frame.getInt()));
            case 'X' -> Optional.of(new Stop(frame.getInt(), frame.getInt() != 0));
            case 'D' -> Optional.of(new Done(frame.getLong(), frame.getLong(), frame.getLong()));
            default -> Optional.empty();
        };
    }
}
