/** Serves a fabric to opensm and infiniband-diags, in the protocol of libumad2sim. */
package io.rdmasim.runner.ibsim;
