/**
 * What two or all three of the services share: taking shards, the routes that show them, health, and the groups of
 * metrics from which each service chooses. This package is internal. It uses {@code http}, {@code kafka}, {@code
 * formats}, {@code sim} and {@code api}.
 */
package io.rdmasim.service;
