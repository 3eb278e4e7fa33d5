import { hermesRig } from '../rigs/hermes.js';
import { ptyDelivery } from './suite.js';

ptyDelivery(hermesRig);
