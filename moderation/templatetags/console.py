from django import template

register = template.Library()


@register.filter
def whole(number: float) -> str:
    """Grouped in threes in every language, as the figures beside it are."""
    return f"{round(number):,}"


@register.filter
def exact_percent(share: float) -> str:
    return f"{share * 100:g}%"
