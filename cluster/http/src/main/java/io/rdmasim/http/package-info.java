/**
 * What every process that serves HTTP shares: its access rules, its broker and its error responses. This package is
 * internal. It uses {@code kafka}, {@code runtime} and {@code formats}.
 */
package io.rdmasim.http;
