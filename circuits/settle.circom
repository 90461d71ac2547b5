pragma circom 2.2.0;

include "templates/settle.circom";

component main {public [alpha, beta, gamma]} = Settle(16);
