package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;

/** Bad input that knows which setting it is about, so that a reader can report one error for each. */
public final class BadSetting extends BadInputException {
    private static final long serialVersionUID = 1;

    private final String path;

    BadSetting(String place, String cause, String path) {
        super(place, cause);
        this.path = path;
    }

    /** Makes an error in a file count as an error of the setting that names the file. */
    public static BadSetting inFileOf(Setting reference, BadInputException error) {
        return new BadSetting(error.place(), error.problem(), reference.path());
    }

    /** Returns the setting's path. For a missing key, it is the path that the key would have. */
    public String path() {
        return path;
    }

    /** Returns the same error with more words at the end of its message. */
    public BadSetting adding(String words) {
        return new BadSetting(place(), problem() + words, path);
    }
}
