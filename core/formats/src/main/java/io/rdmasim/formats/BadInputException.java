package io.rdmasim.formats;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Something that the user gave cannot be used. The message names the place and the cause, and is shown as it is. */
public class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String place;
    private final String problem;

    public BadInputException(String place, String problem) {
        super(place + ": " + problem);
        this.place = place;
        this.problem = problem;
    }

    /** Joins errors into one, whose message has a line for each, in the order of the file's lines. */
    public static BadInputException all(List<BadInputException> errors) {
        List<BadInputException> sorted = errors.stream()
                .sorted(Comparator.comparingInt(BadInputException::line))
                .toList();
        BadInputException first = sorted.get(0);
        return sorted.size() == 1
                ? first
                : new BadInputException(
                        first.place,
                        first.problem
                                + sorted.stream()
                                        .skip(1)
                                        .map(error -> "\n" + error.getMessage())
                                        .collect(Collectors.joining()));
    }

    public String place() {
        return place;
    }

    public String problem() {
        return problem;
    }

    public static BadInputException of(Path file, IOException cause) {
        return new BadInputException(file.toString(), describe(cause));
    }

    /** Describes an I/O error. For the common ones, the JDK's own message only repeats the file's name. */
    public static String describe(IOException cause) {
        if (cause instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (cause instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (cause instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        return cause instanceof FileSystemException failure && failure.getReason() != null
                ? failure.getReason()
                : String.valueOf(cause.getMessage());
    }

    private int line() {
        return place.matches("(?!--).*:\\d{1,9}")
                ? Integer.parseInt(place.substring(place.lastIndexOf(':') + 1))
                : Integer.MAX_VALUE;
    }
}
