package io.rdmasim.formats.run;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.TimelineHeader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.zip.ZipException;

/**
 * An events file that has been checked from its first byte to its last, before any of its events is given out.
 *
 * @param batches how many batches can be trusted
 * @param whole whether the last of those is the one that a run writes when it ends
 */
record EventsFile(Path path, TimelineHeader header, long batches, boolean whole) {
    /** Checks a file, and refuses it if it is damaged. A file that only breaks off is accepted up to the break. */
    static EventsFile check(Path path) {
        try (InputStream file = Files.newInputStream(path);
                GzipMembers in = new GzipMembers(file)) {
            TimelineHeader header = TimelineHeader.parseDelimitedFrom(in);
            if (header == null) {
                throw new EOFException();
            }
            if (header.getFormat() > TimelineWriter.FORMAT) {
                throw new BadInputException(path.toString(), "was written by a later release");
            }
            return checkBatches(path, header, in);
        } catch (EOFException e) {
            throw new BadInputException(
                    path.toString(), "breaks off before its first event; the run was killed, or the file is damaged");
        } catch (ZipException | InvalidProtocolBufferException e) {
            throw damaged(path, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw BadInputException.of(path, e);
        }
    }

    static BadInputException damaged(Path path, String cause) {
        return new BadInputException(path.toString(), "is damaged: " + cause);
    }

    Timeline open() {
        return new TimelineReader(path, batches);
    }

    private static EventsFile checkBatches(Path path, TimelineHeader header, GzipMembers in) throws IOException {
        LongStream.Builder ends = LongStream.builder();
        boolean last = false;
        try {
            for (ObservationBatch batch = ObservationBatch.parseDelimitedFrom(in);
                    // A batch that breaks off between two of its fields parses, but is not whole.
                    batch != null && !in.isBroken();
                    batch = ObservationBatch.parseDelimitedFrom(in)) {
                ends.add(in.position());
                last = batch.getLast();
            }
        } catch (InvalidProtocolBufferException e) {
            if (!in.isBroken()) {
                throw e;
            }
        }
        // Release 0.1.0 wrote a single gzip member, so the file of a killed run has no checksum and is trusted as far
        // as it goes.
        long trusted = in.confirmed() == 0 ? in.position() : in.confirmed();
        return new EventsFile(
                path, header, ends.build().filter(end -> end <= trusted).count(), last && !in.isBroken());
    }
}
