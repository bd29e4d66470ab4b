/**
 * The report, and the JSON that it shares with the web page. The page's files are this module's resources. This package
 * uses {@code runtime}, {@code formats}, {@code analysis}, {@code sim} and {@code api}.
 */
package io.rdmasim.runner.page;
