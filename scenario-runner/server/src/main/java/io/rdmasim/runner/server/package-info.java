/**
 * The server of {@code rdmasim serve}, with the REST routes that start, watch, steer and read runs. It uses {@code cli}
 * to read its options, and otherwise {@code page}, {@code http}, {@code kafka}, {@code local} and what is below them.
 */
package io.rdmasim.runner.server;
