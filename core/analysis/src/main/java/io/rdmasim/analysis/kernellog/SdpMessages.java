package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Reads the data-path debug messages of OpenIB's ib_sdp. */
final class SdpMessages implements DriverLog {
    private static final String SOCKET = "ib_sdp DATA: <(\\d+)> <\\w+> ";
    private static final String HEX = "(\\p{XDigit}{1,8})";

    /** The fields of a BSDH are posted buffers, flags, message id, length, sequence number and acknowledged number. */
    private static final String BSDH = " BSDH <" + String.join(":", HEX, "\\w+", "\\w+", HEX, HEX, HEX) + ">";

    private static final int HEADER_BYTES = 16;

    // These are the driver's defaults.
    private static final int BUFFER_BYTES = 16_384;
    private static final int SEND_BUFFER_BYTES = 262_144;
    private static final int SIGNAL_EVERY = 16;

    private record Header(int buffers, int length, int sequence, int acknowledged) {
        /** Returns the header in the right byte order. The driver logs one that it has sent as it is on the wire. */
        Header unswapped() {
            return Integer.compareUnsigned(Integer.reverseBytes(length), length) >= 0
                    ? this
                    : new Header(
                            Integer.reverseBytes(buffers) >>> 16,
                            Integer.reverseBytes(length),
                            Integer.reverseBytes(sequence),
                            Integer.reverseBytes(acknowledged));
        }
    }

    /** What the log has shown of one socket. */
    private static final class Socket {
        /** The program's latest call, which is a read or a write. */
        @Nullable
        LogLine call;

        boolean writes;
        long size;

        /** The bytes that were waiting when a read began, and those that came since. */
        long available;

        /** The sequence number that had been received when the write began. Its own sends acknowledge at least that. */
        int receivedBeforeWrite;

        int retiredSends;
        long retiredBytes;

        @Nullable
        Header received;

        @Nullable
        Header retired;

        /** How many of the buffers that were filled have not been posted again. */
        int unposted;
    }

    private final Diagnosis diagnosis;
    private final Recent<Socket> sockets = new Recent<>();
    private final MessageRules rules = new MessageRules()
            .on(SOCKET + "RECV" + BSDH, this::received)
            .on(SOCKET + "SENT" + BSDH, this::retired)
            .on(SOCKET + "send state <\\w+> size <(\\d{1,18})>", (line, match) -> call(line, match, true, 0))
            .on(
                    SOCKET + "state <\\w+> size <(\\d{1,18})> pending <(\\d{1,18})>",
                    (line, match) -> call(line, match, false, Long.parseLong(match.group(3))))
            .on(SOCKET + "POST RECV BUFF", this::posted)
            .on("ib_sdp \\w+: ", (line, match) -> "");

    SdpMessages(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "sdp";
    }

    @Override
    public @Nullable String read(LogLine line) {
        return rules.apply(line);
    }

    @Override
    public void finish() {
        sockets.forEach((name, socket) -> {
            if (socket.call != null && socket.writes && socket.size - socket.retiredBytes > SEND_BUFFER_BYTES) {
                diagnosis.add(writer(name, socket, socket.call.place()));
            } else if (socket.call != null && !socket.writes && socket.available == 0) {
                diagnosis.add(reader(name, socket, socket.call.place()));
            }
        });
        diagnosis.notShown(
                "an SDP send before it completes, which is when SENT is logged, or a thread going to sleep or being woken");
    }

    private Socket socket(Matcher match) {
        return sockets.obtain(match.group(1), Socket::new);
    }

    private String call(LogLine line, Matcher match, boolean writes, long pending) {
        Socket socket = socket(match);
        socket.call = line;
        socket.writes = writes;
        socket.size = Long.parseLong(match.group(2));
        socket.available = pending;
        socket.receivedBeforeWrite = socket.received == null ? 0 : socket.received.sequence;
        socket.retiredSends = 0;
        socket.retiredBytes = 0;
        return (writes ? "a write of " : "a read of ") + Words.counted(socket.size, "byte");
    }

    private String received(LogLine line, Matcher match) {
        Socket socket = socket(match);
        socket.received = header(match);
        socket.available += Math.max(0, socket.received.length - HEADER_BYTES);
        socket.unposted++;
        return describe(socket.received);
    }

    private String retired(LogLine line, Matcher match) {
        Socket socket = socket(match);
        Header sent = header(match).unswapped();
        socket.retired = sent;
        if (sent.length == BUFFER_BYTES && sent.acknowledged - socket.receivedBeforeWrite >= 0) {
            socket.retiredSends++;
            socket.retiredBytes += sent.length - HEADER_BYTES;
        }
        return "completed: " + describe(sent);
    }

    private String posted(LogLine line, Matcher match) {
        Socket socket = socket(match);
        socket.unposted = Math.max(0, socket.unposted - 1);
        return "";
    }

    private static Occurrence writer(String name, Socket socket, Place place) {
        Occurrence occurrence = new Occurrence(Problem.WRITER_WAITS, place)
                .shown("the last call on socket %s is a write of %s, and %s of full buffers completed after it"
                        .formatted(
                                name, Words.counted(socket.size, "byte"), Words.counted(socket.retiredSends, "send")))
                .notShown(
                        "whether the program hung here or the log was merely cut, or how many sends were posted; the peer's log shows how many arrived");
        if (socket.received == null || socket.retired == null) {
            return occurrence;
        }
        int delivered = socket.received.acknowledged - socket.retired.sequence;
        occurrence.shown("the last completed send is %s; the peer has acknowledged %s, and advertised %s"
                .formatted(
                        hex(socket.retired.sequence),
                        hex(socket.received.acknowledged),
                        Words.counted(socket.received.buffers, "buffer")));
        int payload = BUFFER_BYTES - HEADER_BYTES;
        int unretired = SEND_BUFFER_BYTES / payload - socket.retiredSends;
        long held = (long) unretired * payload;
        long credits = socket.received.buffers - (unretired - (long) delivered);
        // A sleeping writer is woken only when the free space is at least half of what is queued.
        if (delivered > 0
                && delivered <= unretired
                && unretired < SIGNAL_EVERY
                && credits > 0
                && SEND_BUFFER_BYTES - held < held / 2) {
            occurrence
                    .inferred(
                            "with the driver's defaults, the writer filled its send buffer and slept; %s sends still hold %s bytes, and it has %s"
                                    .formatted(unretired, Words.number(held), Words.counted(credits, "credit")))
                    .inferred(
                            "%s bytes are free and it is woken at %s; only every %sth send is signalled, so no completion is due and nothing wakes it"
                                    .formatted(
                                            Words.number(SEND_BUFFER_BYTES - held),
                                            Words.number(held / 2),
                                            SIGNAL_EVERY));
        }
        return occurrence;
    }

    private static Occurrence reader(String name, Socket socket, Place place) {
        Occurrence occurrence = new Occurrence(Problem.READER_WAITS, place)
                .shown("the last call on socket %s is a read of %s, with nothing pending, and no data came after it"
                        .formatted(name, Words.counted(socket.size, "byte")))
                .notShown("why the peer sent no more, or whether it had more to send; its own log shows that");
        if (socket.received != null) {
            occurrence.shown("the last message received is " + hex(socket.received.sequence));
        }
        return socket.received == null || socket.unposted > 0
                ? occurrence
                : occurrence
                        .shown("every buffer that was filled has been posted again")
                        .inferred("this side is not short of buffers");
    }

    private static Header header(Matcher match) {
        return new Header(field(match, 2), field(match, 3), field(match, 4), field(match, 5));
    }

    private static int field(Matcher match, int group) {
        return Integer.parseUnsignedInt(match.group(group), 16);
    }

    private static String describe(Header header) {
        return "seq %s, ack %s, %s, %s"
                .formatted(
                        hex(header.sequence),
                        hex(header.acknowledged),
                        Words.counted(Math.max(0, header.length - HEADER_BYTES), "byte"),
                        Words.counted(header.buffers, "buffer"));
    }

    private static String hex(int number) {
        return Words.hex(Integer.toUnsignedLong(number));
    }
}
