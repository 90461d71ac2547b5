pragma circom 2.2.0;

include "pool-node.circom";
include "templates/spend.circom";

// An entry is two leaves, so its parent stands 24 levels below the root.
component main {public [root, nullifierHash, change, listRoot, amount, exitTo, context]} = Spend(24, 24);
