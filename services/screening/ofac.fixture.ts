// Made-up lists in the shapes of OFAC's two XML files. Each id is a label and a value.

const sdnEntry = ([label, value]) =>
  `<sdnEntry><lastName>A &amp; B</lastName><idList><id><uid>1</uid><idType>${label}</idType><idNumber>${value}</idNumber></id></idList></sdnEntry>\n`;

export const sdnXml = (ids, count = ids.length) => `<?xml version="1.0" standalone="yes"?>
<sdnList xmlns="urn:any"><publshInformation><Publish_Date>03/04/2026</Publish_Date><Record_Count>${count}</Record_Count></publshInformation>
${ids.map(sdnEntry).join("")}</sdnList>`;

export const advancedXml = (ids) => `<?xml version="1.0" encoding="utf-8"?>
<o:Sanctions xmlns:o="urn:any"><o:DateOfIssue><o:Year>2026</o:Year><o:Month>3</o:Month><o:Day>4</o:Day></o:DateOfIssue>
<o:ReferenceValueSets><o:FeatureTypeValues>
${ids.map(([label], id) => `<o:FeatureType ID="${id}">${label}</o:FeatureType>`).join("\n")}
</o:FeatureTypeValues></o:ReferenceValueSets><o:DistinctParties>
${ids.map(([, value], id) => `<o:Feature FeatureTypeID="${id}"><o:FeatureVersion><o:VersionDetail>${value}</o:VersionDetail></o:FeatureVersion></o:Feature>`).join("\n")}
</o:DistinctParties></o:Sanctions>`;
