// Adding a harness needs no daemon, which sees the new file for itself. The build keeps this out of a command's start.
export { addHarness } from '../harnesses/adding/add.js';
export { availableHarnesses } from '../harnesses/adding/available.js';
