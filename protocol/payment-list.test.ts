import { expect, test } from "vitest";
import { readPaymentList } from "./payment-list.ts";

const [A, B, C] = ["1a", "2b", "3c"].map((byte) => `0x${byte.repeat(20)}`);
const TUSD = { symbol: "TUSD", decimals: 6 };
const pools = [
  { address: `0x${"9".repeat(40)}`, token: null, symbol: "ETH" },
  { address: `0x${"8".repeat(40)}`, token: `0x${"7".repeat(40)}`, ...TUSD },
];
const read = (text) => readPaymentList(text, TUSD, { chainId: 1, pools });

test.each([
  [
    "dates beside the amounts",
    `Address,Value date,Total\n${A},20270105,1234.56\n${B},20270106,87.10\n${C},20270107,640.75`,
  ],
  ["dates and no heading", `${A};1234.56;2027-01-05\n${B};87.10;5.1.2027\n${C};640.75;1/5/2027`],
  ["addresses with their chain", `eth:${A},1234.56\nethereum:${B}@1,87.10\n${C},640.75`],
  ["those with spaces alone", `eth:${A} 1234.56\nethereum:${B}@1 87.10\n${C} 640.75`],
  ["other scripts' digits", `${A},１２３４．５６\n${B},۸۷٫۱۰\n${C},640.75`],
  ["clean lines", `${A},1234.56\n${B},87.10\n${C},640.75\n`],
  ["spaces alone", `${A}  1 234.56\n${B} 87.1 TUSD\n\n${C}: 640.75`],
  [
    "Excel in English",
    `\ufeffName,Address,Amount\r\n"Acme, Inc.",${A},"1,234.56"\r\nBo,${B},87.10\r\nCy,${C},640.75\r\n,,\r\n`,
  ],
  ["Excel in German", `sep=;\r\nEmpfänger;Betrag\r\n${A};1.234,56\r\n${B};87,10\r\n${C};640,75\r\n`],
  ["cells pasted in French", `1\u202f234,56\t${A}\r87,10\t${B}\r640,75\t${C}`],
  [
    "a title, invoice numbers and a total",
    `January\nInvoice,Wallet,Amount (TUSD),Year\n7,="${A}",1234.56,2027\n8,'${B},87.10,2027\n9,${C},640.75,2027\nTotal,,1962.41,`,
  ],
  [
    "a note of two lines",
    `address,amount,currency,note\n${A},1234.56,TUSD,"rent\nand more"\n${B},87.10,tusd,\n${C},640.75,TUSD,x`,
  ],
  [
    "capitals, quotes and a comment",
    `# January\n"0X${A.slice(2).toUpperCase()}","1234.56"\n ${B} , 87.10\n${C}\u200b, 640.75 `,
  ],
])("%s give the same payments", (_, text) => {
  expect(read(text).map(({ to, amount }) => [to, amount])).toEqual([
    [A, 1_234_560_000n],
    [B, 87_100_000n],
    [C, 640_750_000n],
  ]);
});

test.each([
  [`${A},5\n${B},1,234.56`, /^Row 2: Its amount could be in column 2 or 3/],
  [`address,amount\n${A},5\n${B},1,234.56`, /^Row 3: A comma may have split/],
  [`address,amount,note\n${A},5,rent\n${B},87,10`, /^Row 3: A comma may have split/],
  [`address,amount,note\n${B},1,234.56`, /^Row 2: A comma may have split/],
  [`address,amount\n${B},1.234,56`, /^Row 2: A comma may have split/],
  [`${A};5\n\n${B};1,234`, /^Row 3: Its amount is ambiguous/],
  [`${A},5\n${B},`, /^Row 2: It has no amount/],
  [`${A},5\n${B},0`, /^Row 2: Its amount is 0/],
  [`${A},5\n${B},-5`, /^Row 2: Leave out the sign/],
  [`${A},5\n${B},1E+06`, /^Row 2: Write the amount in full/],
  [`Invoice,Address,Amount\n1001,${A},$250.00`, /^Row 2: Write the amount in TUSD/],
  [`Invoice,Address,Amount\n1001,${A},`, /^Row 2: It has no amount/],
  [`1001,${A},250.00 USD`, /^Row 1: Its amount could be in column 1 or 3/],
  [`Address,Amount,Total\n${A},5,6`, /^Row 1: Its amount could be in column 2 or 3/],
  [`Address,Amount\n${A},1,234.56 TUSD`, /^Row 2: A comma may have split/],
  [`Address,Amount (EUR)\n${A},5`, /^Row 1: Its amounts are not in TUSD/],
  [`${A},5,EUR`, /^Row 1: It is not in TUSD/],
  [`alice.eth 5\n${A} 5`, /^Row 1: It is neither a heading nor a payment/],
  [`# 1,${A},5\n# 2,${B},6`, /^Row 1: Its amount could be in column 1 or 3/],
  [`${A},$5`, /^Row 1: Write the amount in TUSD/],
  [`${A},5\n${B},5 ETH`, /^Row 2: Write the amount in TUSD/],
  [`${A},5\n${B},5,ETH`, /^Row 2: It is not in TUSD/],
  [`to,amount,asset\n${A},5,EUR`, /^Row 2: It is not in TUSD/],
  [`to,amount in ETH\n${A},5`, /^Row 1: Its amounts are not in TUSD/],
  [`bob.eth,12\n${A},5`, /^Row 1: This is not an address/],
  [`${A},5\n${B.slice(0, -1)},5`, /^Row 2: This is not an address/],
  [`${A},5\n${pools[1].token},5`, /^Row 2: This is the address of a pool or its token/],
  [`${A},${B},5`, /^Row 1: Its address could be in column 1 or 2/],
  [`${A},5,"rent\n${B},6,x"\n${C},7,y`, /^Row 1: It has a quotation mark that takes in/],
  [`${A},5\n${B},6,"rent`, /^Row 2: It has a quotation mark that is not closed/],
  [`${A},5\n${B},6\nTotal,12`, /^Row 3: It is a total, but the rows above it add up to 11 TUSD/],
  ["address,amount\n", /^There is no payment here/],
  ["PK\x03\x04\0\0", /^This is not text/],
  [`${A},5\n`.repeat(201), /^A list has at most 200 payments/],
  ["x".repeat(200_001), /^This is too large/],
])("an unclear list stops, and says where (%#)", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each([
  [`${A},5\nsep:${B},6`, "Row 2: This address is for another chain"],
  [`sep:${A} 5`, "Row 1: This address is for another chain"],
  [`address,amount\n${A},１,２３４`, "Row 2: A comma may have split its amount"],
])("%j is not paid as if it were plain", (text, message) => {
  expect(() => read(text)).toThrow(message);
});
