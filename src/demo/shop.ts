// The demo's repository, its two tasks, and what their scripted authors write.

const TEST = `const { total } = require('./price.js');
if (!Number.isInteger(total(999))) {
  console.log(\`total(999) is \${total(999)}, which is not a whole number of cents\`);
  process.exit(1);
}
`;

const price = (cents: string): Record<string, string> => ({ 'price.js': `exports.total = (cents) => ${cents};\n` });

export const SHOP = {
  'nexus.toml': '[work]\nharness = "scripted"\ncheck = "node test.js"\n',
  // Or a package.json above the scratch home would say what kind of module these are.
  'package.json': '{ "type": "commonjs" }\n',
  'test.js': TEST,
  ...price('cents'),
};

export const TAX = 'Add 20% tax to the total';
export const RECEIPT = 'Print a receipt';

/** The first cue that a prompt has decides. */
export const EDITS = [
  { cue: 'not a whole number', files: price('Math.round(cents * 1.2)'), summary: 'Added the tax, rounded to a cent.' },
  {
    cue: RECEIPT,
    files: { 'receipt.js': "console.log(`Total: ${require('./price.js').total(999)}`);\n" },
    summary: 'Added receipt.js.',
  },
  { cue: TAX, files: price('cents * 1.2'), summary: 'Added the tax.' },
];
