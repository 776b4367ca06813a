// htmx needs none of these here. The Content-Security-Policy would refuse its styles, which site.css replaces.
Object.assign(htmx.config, { includeIndicatorStyles: false, allowEval: false, allowScriptTags: false });
