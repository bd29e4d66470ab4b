/** Drives a small fabric from a unit test. Public, on the same terms as {@link io.rdmasim.api}. */
package io.rdmasim.testing;
