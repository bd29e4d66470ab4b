package io.rdmasim.formats.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.analysis.capture.CaptureAnalysis;
import io.rdmasim.analysis.evidence.DecodedEvent;
import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.kernellog.LogAnalysis;
import io.rdmasim.analysis.kernellog.LogLine;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;

/** A capture or a kernel's log, plain or gzipped. Its contents say which it is, and it is read as a stream. */
public final class EvidenceFile {
    private static final int BUFFER_BYTES = 1 << 16;

    /** The kernel's own lines are shorter than this. The rest of a longer one is dropped. */
    private static final int MAX_LINE = 1024;

    /** The largest file of no known kind that is read again, whole, to check its encoding. */
    private static final int MAX_CHECKED_BYTES = 4 << 20;

    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

    private final Path file;
    private final boolean capture;

    private EvidenceFile(Path file, boolean capture) {
        this.file = file;
        this.capture = capture;
    }

    public static EvidenceFile of(Path file) {
        try (InputStream in = open(file)) {
            byte[] magic = peek(in, 4);
            return new EvidenceFile(file, PcapReader.recognises(magic) || PcapngReader.recognises(magic));
        } catch (EOFException e) {
            throw new BadInputException(file.toString(), "the gzip file is cut off before its contents");
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    public boolean isCapture() {
        return capture;
    }

    /** Reads the whole file, and tells {@code warnings} if it is cut off. */
    public Diagnosis diagnose(Consumer<String> warnings) {
        return capture ? read(new CaptureAnalysis(), warnings) : read(new LogAnalysis(), warnings);
    }

    /** Passes on each packet or line as an event, in the order of the file. */
    public void events(Consumer<DecodedEvent> listener, Consumer<String> warnings) {
        if (capture) {
            CaptureAnalysis analysis = new CaptureAnalysis();
            analysis.onEvent(listener);
            read(analysis, warnings);
        } else {
            LogAnalysis analysis = new LogAnalysis();
            analysis.onEvent(listener);
            read(analysis, warnings);
        }
    }

    /** Reads a capture for the connections that have a certain end, and returns them as events name them. */
    public Set<Long> connections(Predicate<CaptureAnalysis.End> end) {
        CaptureAnalysis analysis = new CaptureAnalysis();
        Set<Long> chosen = analysis.choose(end);
        read(analysis, warning -> {});
        return chosen;
    }

    private Diagnosis read(CaptureAnalysis analysis, Consumer<String> warnings) {
        boolean whole = consume(
                in -> {
                    if (PcapngReader.recognises(peek(in, 4))) {
                        PcapngReader.read(new CaptureInput(in, file.toString()), analysis);
                    } else {
                        PcapReader.read(new CaptureInput(in, file.toString()), analysis);
                    }
                },
                warnings);
        analysis.obstacle().ifPresent(obstacle -> {
            throw new BadInputException(file.toString(), obstacle);
        });
        return noted(analysis.finish(), whole);
    }

    private Diagnosis read(LogAnalysis analysis, Consumer<String> warnings) {
        boolean whole = consume(in -> readLines(in, analysis), warnings);
        if (analysis.isEmpty()) {
            throw unknownKind();
        }
        return noted(analysis.finish(), whole);
    }

    /** Makes the error for a file with no known line. If it is not valid text, that may be why, so the error says so too. */
    private BadInputException unknownKind() {
        BadInputException unknown = new BadInputException(
                file.toString(),
                "is neither an exported run, a pcap or pcapng capture, nor a kernel's log or trace with a line of ib_cm, rdma_cm, rxe, IPoIB, NVMe over fabrics or SDP");
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) <= MAX_CHECKED_BYTES && !Arrays.equals(in.readNBytes(2), GZIP_MAGIC)) {
                TextFiles.read(file);
            }
            return unknown;
        } catch (BadInputException notText) {
            return new BadInputException(unknown.place(), unknown.problem() + "\n" + notText.getMessage());
        } catch (IOException e) {
            return BadInputException.of(file, e);
        }
    }

    private static Diagnosis noted(Diagnosis diagnosis, boolean whole) {
        if (!whole) {
            diagnosis.notShown("how it went on: the file is cut off in the middle of a record");
        }
        return diagnosis;
    }

    private interface Reading {
        void from(InputStream in) throws IOException;
    }

    /** Returns false if the file is cut off. That is how a capture ends when tcpdump is killed, so it is no error. */
    private boolean consume(Reading reading, Consumer<String> warnings) {
        try (InputStream in = open(file)) {
            reading.from(in);
            return true;
        } catch (EOFException e) {
            warnings.accept(file + " is cut off in the middle of a record, and is read up to there");
            return false;
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    /** Reads text in UTF-8 or, after its byte-order mark, UTF-16. A log may hold any bytes, so bad ones are replaced. */
    private static void readLines(InputStream in, Consumer<LogLine> lines) throws IOException {
        byte[] start = peek(in, 1);
        Reader text = new InputStreamReader(
                in, start.length == 1 && (start[0] & 0xfe) == 0xfe ? StandardCharsets.UTF_16 : UTF_8);
        LogParser parser = new LogParser();
        StringBuilder line = new StringBuilder();
        char[] chunk = new char[BUFFER_BYTES];
        long number = 0;
        char previous = 0;
        for (int count = text.read(chunk); count >= 0; count = text.read(chunk)) {
            for (int i = 0; i < count; previous = chunk[i++]) {
                if (chunk[i] == '\r' || (chunk[i] == '\n' && previous != '\r')) {
                    lines.accept(parser.parse(line.toString(), ++number));
                    line.setLength(0);
                } else if (line.length() < MAX_LINE && chunk[i] != '\n' && chunk[i] != '\ufeff') {
                    line.append(chunk[i]);
                }
            }
        }
        if (!line.isEmpty()) {
            lines.accept(parser.parse(line.toString(), number + 1));
        }
    }

    private static InputStream open(Path file) throws IOException {
        InputStream in = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
        try {
            return Arrays.equals(peek(in, 2), GZIP_MAGIC)
                    ? new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES), BUFFER_BYTES)
                    : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private static byte[] peek(InputStream in, int length) throws IOException {
        in.mark(length);
        byte[] start = in.readNBytes(length);
        in.reset();
        return start;
    }
}
