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

    /** For an error in a file that this setting names. */
    public static BadSetting behind(Setting reference, BadInputException error) {
        return new BadSetting(error.place(), error.problem(), reference.path());
    }

    /** For a missing key, this is the path that the key would have. */
    public String path() {
        return path;
    }

    /** The same error, with more words at the end of its message. */
    public BadSetting adding(String words) {
        return new BadSetting(place(), problem() + words, path);
    }
}
