/** Many runs of one scenario: to find the seed that breaks it, and the least that it takes. Internal. */
package io.rdmasim.local.search;
