import { registerProvider } from "./provider.js";
import { registerTools } from "./tools.js";

/** @param {any} pi */
export default function (pi) {
  registerProvider(pi);
  registerTools(pi);
}
