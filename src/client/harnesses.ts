// Adding or checking a harness needs no running daemon. The build keeps this out of a command's start.
export { addHarness } from '../harnesses/adding/add.js';
export { availableHarnesses } from '../harnesses/adding/available.js';
export { checkHarness } from './check/check.js';
