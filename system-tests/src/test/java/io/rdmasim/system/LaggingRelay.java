package io.rdmasim.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands before a Kafka controller on loopback, and holds back the metadata that one broker fetches from it. */
final class LaggingRelay implements Closeable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int controllerPort;
    private final String laggingClient;
    private volatile Duration lag = Duration.ZERO;

    LaggingRelay(int controllerPort, int laggingBroker) throws IOException {
        this.controllerPort = controllerPort;
        laggingClient = "raft-client-" + laggingBroker;
        threads.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Kafka gives up a fetch of metadata after 2 s, so the lag must be well below that. */
    void setLag(Duration lag) {
        this.lag = lag;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket broker = listener.accept();
                threads.execute(() -> relay(broker));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    /** Brokers send the controller one request at a time, each with their client's id in its header. */
    private void relay(Socket broker) {
        try (broker;
                Socket controller = new Socket(InetAddress.getLoopbackAddress(), controllerPort)) {
            while (true) {
                byte[] request = read(broker);
                write(controller, request);
                byte[] response = read(controller);
                if (new String(request, ISO_8859_1).contains(laggingClient)) {
                    Thread.sleep(lag.toMillis());
                }
                write(broker, response);
            }
        } catch (IOException | InterruptedException ended) {
            // Closing both sockets passes the end on.
        }
    }

    private static byte[] read(Socket from) throws IOException {
        DataInputStream in = new DataInputStream(from.getInputStream());
        return in.readNBytes(in.readInt());
    }

    private static void write(Socket to, byte[] message) throws IOException {
        to.setTcpNoDelay(true);
        DataOutputStream out = new DataOutputStream(to.getOutputStream());
        out.writeInt(message.length);
        out.write(message);
    }
}
