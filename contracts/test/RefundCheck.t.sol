// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IPool} from "../src/IPool.sol";
import {IQueue} from "../src/IQueue.sol";
import {Payments} from "../src/Payments.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {OddToken} from "./support/OddToken.sol";
import {Payee} from "./support/Payee.sol";
import {vm} from "./support/Vm.sol";

contract NoReceive {}

contract TakesOnly {
    uint256 private immutable amount;
    address private immutable payer;

    constructor(uint256 onlyAmount, address onlyPayer) {
        (amount, payer) = (onlyAmount, onlyPayer);
    }

    receive() external payable {
        require(msg.value == amount && msg.sender == payer);
    }
}

/// Logs and counts what it receives, which takes more gas than a bare transfer brings.
contract Wallet {
    uint256 public received;

    event Received(address sender, uint256 value);

    receive() external payable {
        received += msg.value;
        emit Received(msg.sender, msg.value);
    }
}

/// Runs the code of another contract, as a Safe does.
contract WalletProxy {
    address private immutable wallet = address(new Wallet());

    receive() external payable {
        (bool ok,) = wallet.delegatecall("");
        require(ok);
    }
}

contract BurnsGas {
    receive() external payable {
        while (true) {}
    }
}

contract FakesTheOutcome {
    receive() external payable {
        revert Payments.RefundReceived();
    }
}

/// Answers a payment with 500,000 bytes, which take over half a million gas to make, and as much to copy.
contract AnswersAtLength {
    bool private immutable accepts;

    constructor(bool accepting) {
        accepts = accepting;
    }

    receive() external payable {
        bool accepting = accepts;
        assembly {
            if accepting { return(0, 500000) }
            revert(0, 500000)
        }
    }
}

contract DepositsInConstructor {
    constructor(IPool pool) payable {
        pool.deposit{value: msg.value}(7);
    }
}

contract RefundCheckTest is FixedHarness {
    address private constant ACCOUNT = address(0xACC000);

    function setUp() public {
        _deploy(_settings());
    }

    function test_aContractThatTakesNoCoinCannotDeposit() public {
        _expectRefused(address(new NoReceive()));
    }

    function test_theProbePaysWhatAReclaimWouldAndFromThePool() public {
        _expectRefused(address(new TakesOnly(0, address(pool))));
        _expectRefused(address(new TakesOnly(DENOMINATION, address(pool))));
        _expectRefunded(address(new TakesOnly(PRICE, address(pool))));
    }

    function test_aWalletBehindAProxyDepositsAndIsPaidOnlyByItsReclaim() public {
        _expectRefunded(address(new WalletProxy()));
    }

    function test_aDelegatedAccountIsJudgedByTheCodeThatItDelegatesTo() public {
        vm.etch(ACCOUNT, abi.encodePacked(hex"ef0100", new NoReceive()));
        _expectRefused(ACCOUNT);
        vm.etch(ACCOUNT, abi.encodePacked(hex"ef0100", new Wallet()));
        _expectRefunded(ACCOUNT);
        vm.assertEq(Wallet(payable(ACCOUNT)).received(), PRICE);
    }

    function test_aContractCannotDepositBeforeItHasItsCode() public {
        vm.expectRevert(IQueue.CannotReceiveRefund.selector);
        this.depositInConstructor();
    }

    function test_aDepositorThatBurnsAllTheGasIsRefused() public {
        _expectRefused(address(new BurnsGas()));
    }

    function test_aDepositorCannotFakeTheOutcome() public {
        _expectRefused(address(new FakesTheOutcome()));
    }

    function test_aHugeAnswerIsNeverCopied() public {
        _expectRefused(address(new AnswersAtLength(false)));

        address depositor = address(new AnswersAtLength(true));
        vm.deal(depositor, PRICE);
        vm.prank(depositor);
        pool.deposit{value: PRICE, gas: 800_000}(7);
    }

    /// Property 1.
    function test_whatADepositorDoesWhileItIsProbedIsUndone() public {
        _send(_honestCommit(_sealedBatch(1), 1));
        bytes memory withdrawal = abi.encodeCall(IPool.withdraw, (_honestWithdrawal(0, 0), RELAYER));
        Payee depositor = new Payee();
        depositor.callBackOnce(withdrawal);

        vm.expectCall(address(pool), withdrawal);
        vm.expectCall(RECIPIENT, DENOMINATION, "");
        _deposit(address(depositor), 7);
        vm.assertEq(pool.spent(0), false);
        vm.assertEq(address(pool).balance, DENOMINATION + PRICE);
    }

    function test_onlyThePoolMayProbe() public {
        _depositMany(1);
        vm.expectRevert(Payments.CallerIsNotPool.selector);
        Payments(address(pool)).probeRefund(RECIPIENT, PRICE);
    }

    function test_anAccountWithNoCodeIsNotProbed() public {
        vm.expectCall(address(pool), abi.encodePacked(Payments.probeRefund.selector), 0);
        _deposit(ACCOUNT, 7);
    }

    function test_aContractThatTakesNoCoinCanDepositAPlainToken() public {
        token = new OddToken();
        _deploy(_settings());
        _expectRefunded(address(new NoReceive()));
    }

    function test_aContractThatATokenWouldNotPayCannotDepositIt() public {
        token = new OddToken();
        _deploy(_settings());
        address depositor = address(new Wallet());
        token.blocklist(depositor);
        _expectRefused(depositor);
    }

    // Forge ends a test at an expected revert of `new`, so this gives the attempt a call of its own.
    function depositInConstructor() external {
        new DepositsInConstructor{value: PRICE}(pool);
    }

    function _expectRefused(address depositor) private {
        _fund(depositor, PRICE);
        vm.expectRevert(IQueue.CannotReceiveRefund.selector);
        vm.prank(depositor, depositor);
        pool.deposit{value: _isNative() ? PRICE : 0, gas: 800_000}(7);
    }

    /// Deposits, has the deposit refused, and reclaims it.
    function _expectRefunded(address depositor) private {
        uint256 before = _balance(depositor);
        _deposit(depositor, 7);
        vm.assertEq(_balance(depositor), before);
        vm.assertEq(_balance(address(pool)), PRICE);

        _send(_honestCommit(_sealedBatch(0), 0));
        _reclaim(0, 0);
        vm.assertEq(_balance(depositor), before + PRICE);
    }
}
