const domNode = document.querySelector("#docs");
// The validator is a request to another site.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null });
