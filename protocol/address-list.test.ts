import { expect, test } from "vitest";
import { parseAddressList } from "./address-list.ts";

const [a, b, other] = ["aa", "bb", "cc"].map((byte) => `0x${byte.repeat(20)}`);
const BITCOIN = "bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq";

test.each([
  ["lines, untidy and repeated", `\ufeff ${b.toUpperCase()} \r\n\r\n${a}\r${b}`],
  ["comments", `# Ours\n${a} # since May, with ${other}\n#${other}\n${b}`],
  ["comments with slashes", `// Ours\n${a} // replaces ${other}\n// ${other}\n${b} https://example.com`],
  ["labels", `${a} Some exchange\n- ${b}\tanother`],
  ["a comment with a comma", `${a} # replaces, ${other}\n${b}`],
  ["labels with numbers", `Group #1 ${a}\nGroup #2 ${b}`],
  ["rows with numbers", `rank,address\n#1,${a}\n"#2 wallet",${b}`],
  ["labels with 0x and #", `name,address\n100x scam #2,${a}\n0x Protocol exploiter #2,${b}`],
  ["one line", `${a}, ${b}`],
  ["one line with spaces", `${a} ${b}`],
  ["a JSON array", JSON.stringify([a, BITCOIN, b])],
  ["JSON edited by hand", `// Ours\n[\n  "${a}", /* since May */\n  // "${other}",\n  "${b}",\n]`],
  ["JSON in a code fence", `\`\`\`json\r\n["${a}", "${b}"]\r\n\`\`\`\r\n`],
  ["lines in a code fence", `\`\`\`\n${a}\n${b}\n\`\`\``],
  ["JSON with its array as address", JSON.stringify({ address: [a, b] })],
  [
    "JSON by address",
    JSON.stringify({ address: other, addresses: { [a]: { name: "A", by: other }, [b]: true } }),
  ],
  ["JSON objects", JSON.stringify({ addresses: [{ address: a, by: other }, { address: b }] })],
  [
    "CSV with a title and a quoted note",
    `Our list\n\nname,address,note\nx,${a},"paid ${other},\nonce"\n,,\ny,${b},`,
  ],
  ["semicolons and a repeated header", `sep=;\n#;Wallet\n1;${a}\n#;Wallet\n2;${b}`],
  ["two address columns, one named", `reported by\taddress\n${other}\t${a}\n${other}\t${b}`],
  ["another chain's address", `address\n${BITCOIN}\n${a}\n${b}`],
])("%s", (_, text) => {
  expect(parseAddressList(text).addresses).toEqual([a, b]);
});

test("a comment alone is a list of no one", () => {
  expect(parseAddressList("# No one yet\n").addresses).toEqual([]);
});

test.each([
  [" \n", "It is empty"],
  ["<!doctype html>", "It is HTML"],
  [`["${a}", "0xbb`, "cut off"],
  [`["${a}", /* "${b}"]`, "cut off"],
  [`${a}\n${b.slice(0, 30)}`, "Line 2 has a damaged address"],
  [`${b.slice(2)}\n${a}`, "Line 1 has a damaged address"],
  [`address,note\n${a},x\n9.74E+47,y`, "Line 3 has a damaged address"],
  [`${a}\nalice.eth`, "Line 2 is not one address"],
  [`from,to\n${a},${b}`, "Columns 1 and 2 both hold addresses"],
  [`address,note\n${a},"open\n${b},x`, "Line 2 has a quotation mark"],
  [`${a}\neth:${b}`, "Line 2 is not one address"],
  [`address,note\n${a},"\n${b},"\n`, "Line 2 has a quotation mark"],
  [`name,address,note\nx,${a},"open\ny,${b},5"`, "Line 2 has a quotation mark that takes in"],
  [`${b.slice(2)} label\n${a}`, "Line 1 has a damaged address"],
  ['{"error":"quota","addresses":[]}', "It is empty"],
  [`id,address\nA-17,${a}\n#A-18,${b}`, "Line 3 may be a comment or a row"],
  [`site,address\nexample.org,${a}\n//example.com,${b}`, "Put a space after its //"],
  [JSON.stringify({ addresses: { [a]: true, [b]: false } }), "Entry 2 may be listed or switched off"],
  [JSON.stringify({ addresses: { alice: a } }), "It holds no address"],
  [JSON.stringify({ addresses: [a], address: [b] }), "both"],
  ['{"addresses":{}}', "It is empty"],
  ["Service unavailable", "It holds no address"],
  [`36,"SOME COMPANY",-0- ,"CUBA",-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,"ETH ${a}"`, "Use SDN.XML"],
])("%j is refused with its cause", (text, message) => {
  expect(() => parseAddressList(text)).toThrow(message);
});

// With work that grew with the square of the rows, this would run into the time limit.
test("a stray quotation mark before a spreadsheet's million empty rows is found in one pass", () => {
  expect(() => parseAddressList(`address,note\n${a},"open\n${",,\n".repeat(1e6)}`)).toThrow("is not closed");
});
