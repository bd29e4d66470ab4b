package io.rdmasim.sim.keys;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The words of a command. A scenario gives them as a list, or as one text that is split as a POSIX shell would split it. */
public record ShellWords(List<String> words) {
    /**
     * Honours quotes, backslashes and comments, and expands nothing.
     *
     * @throws IllegalArgumentException if a quote is not closed, or the text needs a shell to run it
     */
    public static ShellWords split(String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (text.startsWith("\\\n", at)) {
                at++;
            } else if (" \t\r\n".indexOf(next) >= 0) {
                if (inWord) {
                    words.add(word.toString());
                }
                word.setLength(0);
                inWord = false;
            } else if (next == '#' && !inWord) {
                at = (text + "\n").indexOf('\n', at);
            } else if ("|&;<>".indexOf(next) >= 0) {
                throw new IllegalArgumentException("no shell runs the command, so '" + next
                        + "' would be a plain argument; put it in quotes, or write sh -c '...'");
            } else {
                inWord = true;
                at = append(text, at, word);
            }
        }
        if (inWord) {
            words.add(word.toString());
        }
        return new ShellWords(List.copyOf(words));
    }

    /** Quotes those words that need it, so that a shell would read them back. */
    public static String join(List<String> words) {
        return words.stream()
                .map(word -> word.matches("[\\w./=,:+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    /** Appends a character, an escaped one or a quotation, and returns the index at which that ends. */
    private static int append(String text, int start, StringBuilder word) {
        char first = text.charAt(start);
        if (first != '\'' && first != '"') {
            int at = first == '\\' && start + 1 < text.length() ? start + 1 : start;
            word.append(text.charAt(at));
            return at;
        }
        for (int at = start + 1; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next == first) {
                return at;
            }
            boolean escapes = first == '"'
                    && next == '\\'
                    && at + 1 < text.length()
                    && "$`\"\\\n".indexOf(text.charAt(at + 1)) >= 0;
            if (!escapes) {
                word.append(next);
            } else if (text.charAt(++at) != '\n') {
                word.append(text.charAt(at));
            }
        }
        throw new IllegalArgumentException("the quote " + first + " is not closed");
    }
}
