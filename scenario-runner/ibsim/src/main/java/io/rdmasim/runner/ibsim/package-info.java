/**
 * Serves a fabric to opensm and infiniband-diags, in the protocol of libumad2sim. This package uses {@code runtime},
 * {@code formats}, {@code sim} and {@code api}.
 */
package io.rdmasim.runner.ibsim;
