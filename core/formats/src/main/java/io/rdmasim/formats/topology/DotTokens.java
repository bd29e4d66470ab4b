package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a Graphviz file into names and punctuation, one token ahead of its reader. */
final class DotTokens {
    /** Space and the three kinds of comment. */
    static final String SKIPPED = "(?:\\s++|(?://|#)[^\\n]*+|/\\*(?s:.*?)\\*/)";

    private static final Pattern SKIP = Pattern.compile(SKIPPED);
    private static final Pattern PUNCTUATION = Pattern.compile("--|->|[{}\\[\\];,=:+]");

    /** Graphviz wants quotes around leaf-1 and 100G, but files that are written for other tools leave them out. */
    private static final Pattern WORD = Pattern.compile("(?:[\\p{L}\\p{N}_.]++|-(?![->])|/(?![/*]))++");

    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"\\\\]++|\\\\(?s:.))*+)\"");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\n|([\"\\\\]))");

    /** The kinds of token. Only a bare word can be a keyword. */
    private enum Kind {
        PUNCTUATION,
        WORD,
        QUOTED,
        END
    }

    private final String text;
    private final Reading reading;
    private final Matcher matcher;
    private int position;
    private int lineAtPosition = 1;
    private Kind kind = Kind.END;
    private String token = "";
    private int line;

    /** The line of the first quoted text that runs past its line, which is the sign of a missing quote. */
    private int suspectLine;

    DotTokens(String text, Reading reading) {
        this.text = text;
        this.reading = reading;
        matcher = SKIP.matcher(text);
        advance();
    }

    /** Returns the line of the next token. */
    int line() {
        return line;
    }

    /** Tells whether the next token is this keyword or punctuation. */
    boolean isAt(String wanted) {
        return kind != Kind.QUOTED && token.equalsIgnoreCase(wanted);
    }

    /** Passes the next token if it is this keyword or punctuation. */
    boolean take(String wanted) {
        boolean found = isAt(wanted);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String wanted) {
        if (!take(wanted)) {
            throw unexpected("'" + wanted + "'");
        }
    }

    void expectEnd() {
        if (kind != Kind.END) {
            throw unexpected("the end of the file after its graph");
        }
    }

    /** Reads a name or a value. Quoted parts that are joined by + are one. */
    String name() {
        StringBuilder name = new StringBuilder();
        do {
            if (kind != Kind.WORD && kind != Kind.QUOTED) {
                throw unexpected("a name");
            }
            name.append(token);
            advance();
        } while (take("+"));
        return name.toString();
    }

    BadInputException error(String cause) {
        return error(line, cause);
    }

    BadInputException error(int at, String cause) {
        return reading.error(at, cause + (suspectLine == 0 ? "" : "; is a quote missing on line " + suspectLine + "?"));
    }

    private BadInputException unexpected(String wanted) {
        return error("expected %s, but found %s"
                .formatted(
                        wanted,
                        kind == Kind.END
                                ? "the end of the file"
                                : "'" + token.lines().findFirst().orElse("") + "'"));
    }

    private void advance() {
        while (finds(SKIP)) {
            moveTo(matcher.end());
        }
        if (position == text.length()) {
            kind = Kind.END;
            token = "";
            return;
        }
        line = lineAtPosition;
        if (finds(PUNCTUATION)) {
            found(Kind.PUNCTUATION, matcher.group(), matcher.end());
        } else if (finds(WORD)) {
            found(Kind.WORD, matcher.group(), matcher.end());
        } else if (finds(QUOTED)) {
            found(Kind.QUOTED, ESCAPE.matcher(matcher.group(1)).replaceAll("$1"), matcher.end());
            suspectLine = suspectLine == 0 && token.contains("\n") ? line : suspectLine;
        } else if (text.charAt(position) == '<') {
            int end = endOfHtml();
            found(Kind.QUOTED, text.substring(position + 1, end - 1), end);
        } else {
            throw error(
                    text.charAt(position) == '"'
                            ? "a quote is never closed"
                            : text.startsWith("/*", position)
                                    ? "a comment is never closed"
                                    : "unexpected '%s'; a name that holds it needs plain double quotes"
                                            .formatted(Character.toString(text.codePointAt(position))));
        }
    }

    private int endOfHtml() {
        int depth = 0;
        for (int at = position; at < text.length(); at++) {
            depth += text.charAt(at) == '<' ? 1 : text.charAt(at) == '>' ? -1 : 0;
            if (depth == 0) {
                return at + 1;
            }
        }
        throw error("a '<' is never closed");
    }

    private boolean finds(Pattern pattern) {
        return matcher.usePattern(pattern).region(position, text.length()).lookingAt();
    }

    private void found(Kind foundKind, String foundToken, int end) {
        kind = foundKind;
        token = foundToken;
        moveTo(end);
    }

    private void moveTo(int end) {
        for (; position < end; position++) {
            lineAtPosition += text.charAt(position) == '\n' ? 1 : 0;
        }
    }
}
