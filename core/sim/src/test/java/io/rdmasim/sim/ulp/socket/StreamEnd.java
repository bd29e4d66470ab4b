package io.rdmasim.sim.ulp.socket;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Errno;
import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.StreamSocket;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One end of a socket that sends and receives random amounts at random times, until both directions have ended. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class StreamEnd implements SocketHandler {
    /** How many asynchronous calls it may have open in each direction; 0 for plain ones. */
    record Style(int sends, int receives, boolean mixesAndCancels) {}

    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    boolean closed;
    Errno error;

    private final AppContext process;
    private final Style style;
    private final SplittableRandom random;
    /** Each write's bytes, cut to what was sent of them. */
    private final List<ByteBuffer> writes = new ArrayList<>();

    private StreamSocket socket;
    private ByteBuffer unfinished = ByteBuffer.allocate(0);
    private int writesLeft;
    private long restsUntil;
    private int openSends;
    private int openReceives;
    private boolean shutDown;
    private boolean ended;
    private boolean closing;

    StreamEnd(AppContext process, Style style, long seed) {
        this.process = process;
        this.style = style;
        random = new SplittableRandom(seed);
        writesLeft = random.nextInt(60);
    }

    byte[] sent() {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        writes.forEach(write -> all.write(write.array(), 0, write.limit()));
        return all.toByteArray();
    }

    @Override
    public void connected(StreamSocket ready) {
        socket = ready;
        later(this::write);
        later(this::read);
    }

    @Override
    public void readable(StreamSocket ready) {
        later(this::read);
    }

    @Override
    public void writable(StreamSocket ready) {
        later(this::write);
    }

    @Override
    public void failed(StreamSocket failed, Errno cause) {
        error = cause;
    }

    @Override
    public void closed(StreamSocket gone) {
        closed = true;
    }

    private void write() {
        while (!shutDown) {
            if (unfinished.hasRemaining()) {
                socket.send(unfinished);
                if (unfinished.hasRemaining()) {
                    return;
                }
            } else if (writesLeft == 0 && openSends == 0) {
                shutDown = true;
                socket.shutdown();
                closeIfDone();
            } else if (writesLeft == 0 || (style.sends > 0 && openSends == style.sends)) {
                return;
            } else if (process.now() < restsUntil) {
                return;
            } else {
                beginWrite();
                rest();
            }
        }
    }

    /** So that the receiver is sometimes ready first. */
    private void rest() {
        if (random.nextInt(4) == 0) {
            long pause = random.nextLong(20 * MILLISECOND);
            restsUntil = process.now() + pause;
            process.newTimer(() -> later(this::write)).arm(pause);
        }
    }

    private void beginWrite() {
        byte[] bytes = new byte[size()];
        random.nextBytes(bytes);
        ByteBuffer record = ByteBuffer.wrap(bytes);
        writes.add(record);
        writesLeft--;
        if (style.sends == 0 || sometimes()) {
            unfinished = ByteBuffer.wrap(bytes);
            return;
        }
        openSends++;
        socket.sendAsync(ByteBuffer.wrap(bytes), count -> {
            assertThat(style.mixesAndCancels || count == bytes.length).isTrue();
            record.limit(count);
            openSends--;
            later(this::write);
        });
        if (sometimes()) {
            later(socket::cancelSends);
        }
    }

    private void read() {
        while (!ended && openReceives == 0 && (style.receives == 0 || sometimes())) {
            ByteBuffer buffer = ByteBuffer.allocate(size());
            if (took(buffer, socket.receive(buffer)) == 0) {
                return;
            }
        }
        while (!ended && openReceives < style.receives) {
            ByteBuffer buffer = ByteBuffer.allocate(size());
            openReceives++;
            socket.receiveAsync(buffer, count -> {
                openReceives--;
                took(buffer, count);
                later(this::read);
            });
            if (sometimes()) {
                later(socket::cancelReceives);
            }
        }
    }

    private int took(ByteBuffer buffer, int count) {
        received.write(buffer.array(), 0, Math.max(0, count));
        ended |= count < 0;
        closeIfDone();
        return count;
    }

    private void closeIfDone() {
        if (ended && shutDown && !closing) {
            closing = true;
            socket.close();
        }
    }

    /** From 1 byte to 512 KiB, every magnitude alike. */
    private int size() {
        return 1 + random.nextInt(1 << random.nextInt(20));
    }

    private boolean sometimes() {
        return style.mixesAndCancels && random.nextInt(4) == 0;
    }

    private void later(Runnable step) {
        process.newTimer(() -> {
                    if (!closing && error == null) {
                        step.run();
                    }
                })
                .arm(random.nextBoolean() ? 0 : random.nextLong(MICROSECOND << random.nextInt(12)));
    }
}
